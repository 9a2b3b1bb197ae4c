# The site's look. chessrank.batch.website fills the sidebar and renders the notebooks' stored outputs.
project:
  type: website

website:
  title: chessrank
  search:
    limit: 40
  sidebar:
    style: docked
    collapse-level: 2
  page-navigation: true
  bread-crumbs: false

execute:
  enabled: false

filters:
  - site/prose.lua

format:
  html:
    theme: default # the named themes fetch their fonts from the web
    html-math-method: mathml
    css: site/style.css
    include-after-body:
      - site/script.html
      - site/small_screens.html
    search: false # no index of Quarto's: site/prose.lua makes it
    toc: true
    toc-location: right-body
    toc-expand: true
    code-copy: true
    fig-align: left
    grid:
      sidebar-width: 250px
      body-width: 900px
      margin-width: 200px
