-- Renders many pages in one process: `quarto pandoc lua site/quick_pages.lua`. For each PATH in
-- quick_pages.txt it fills template.html with PATH.md, and gives the blocks the classes that Quarto would.

local prose = dofile("site/prose.lua")[1]
local COPY_BUTTON = '<button title="Copy to Clipboard" class="code-copy-button"><i class="bi"></i></button>'

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

local function write(path, text)
  pandoc.system.make_directory(pandoc.path.directory(path), true)
  local file <close> = assert(io.open(path, "wb"))
  file:write(text)
end

-- A data frame arrives as HTML. As a table of Pandoc's, it loses pandas' styles and gets the site's.
local data_frames = {
  RawBlock = function(block)
    local is_frame = block.text:find("^<div>%s*<style scoped>") and block.text:find('class="dataframe"')
    if is_frame then return pandoc.read(block.text, "html").blocks end
  end,
}

local quarto_classes = {
  Header = function(heading)
    heading.classes:insert("anchored")
    return heading
  end,
  Table = function(grid)
    if grid.classes:includes("dataframe") then grid.classes:extend({ "table-sm", "table-striped", "small" }) end
    grid.classes:insert("table")
    grid.attributes.border = nil
    return grid
  end,
  CodeBlock = function(code)
    if #code.classes == 0 then return end
    return pandoc.Div({ code, pandoc.RawBlock("html", COPY_BUTTON) }, { class = "code-copy-outer-scaffold" })
  end,
}

local template = pandoc.template.compile(read("template.html"))
for path in read("quick_pages.txt"):gmatch("[^\n]+") do
  local page = pandoc.read(read(path .. ".md"), "markdown")
  local _, depth = path:gsub("/", "")
  local has_headings = page.blocks:find_if(function(block) return block.t == "Header" end) ~= nil
  page.meta.notebook = path
  page.meta.pagetitle = pandoc.utils.stringify(page.meta.title)
  page = page:walk(data_frames):walk(prose):walk(quarto_classes)
  write("_site/" .. path:gsub("ipynb$", "html"), pandoc.write(page, "html", {
    template = template,
    variables = { root = ("../"):rep(depth) },
    table_of_contents = has_headings,
    section_divs = true,
    html_math_method = "mathml",
    wrap_text = "none",
  }))
end
