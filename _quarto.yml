# The site's look. chessrank.batch.website adds the sidebar and renders the notebooks' stored outputs.
project:
  type: website

website:
  title: chessrank
  search: true
  page-navigation: true
  bread-crumbs: false

execute:
  enabled: false

format:
  html:
    theme: default # the named themes fetch their fonts from the web
    html-math-method: mathml
    css: site/style.css
    include-after-body: site/search.html
    toc: true
    code-copy: true
    code-summary: Code
    fig-align: left
    grid:
      sidebar-width: 270px
      body-width: 860px
