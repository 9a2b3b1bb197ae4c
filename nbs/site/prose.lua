-- A Quarto filter. It keeps a table's numbers and intervals on one line, and writes the page's prose,
-- section by section, to NOTEBOOK.json for the search index.

local stringify = pandoc.utils.stringify
local NOT_PROSE = { hidden = true, ["import-path"] = true, ["used-names"] = true }

local function is_figures(text)
  return text:find("%d") and not text:gsub("%f[%a]to%f[%A]", ""):find("%a")
end

local function unbroken(block)
  if is_figures(stringify(block)) then
    return pandoc.Plain(pandoc.Span(block.content, { class = "text-nowrap" }))
  end
end

function Table(element)
  return element:walk({ Plain = unbroken })
end

function Pandoc(page)
  local parts = pandoc.List({ { anchor = "", section = "", text = stringify(page.meta.description or "") } })

  local import_path = "" -- goes last, to be the excerpt only for a name that the prose lacks

  local function add(block)
    local text, last = stringify(block:walk({ Math = function() return {} end })), parts[#parts]
    if not is_figures(text) and text:find("%S") then
      local joint = last.text == "" and "" or last.text:find("[.?!:]$") and " " or ". "
      last.text = last.text .. joint .. text
    end
  end

  page.blocks:walk({
    traverse = "topdown",
    Header = function(heading)
      parts:insert({ anchor = "#" .. heading.identifier, section = stringify(heading), text = "" })
    end,
    Div = function(div)
      if div.classes:includes("import-path") then import_path = " " .. stringify(div) end
      if div.classes:find_if(function(class) return NOT_PROSE[class] end) then return div, false end
    end,
    Para = add,
    Plain = function(item) -- of a list or a table: phrases and code count, bare labels do not
      if stringify(item):find(" .+ ") or item.content:find_if(function(part) return part.t == "Code" end) then
        add(item)
      end
    end,
  })
  parts[1].text = parts[1].text .. import_path
  local file = assert(io.open(quarto.doc.input_file .. ".json", "w"))
  file:write(quarto.json.encode(parts))
  file:close()
end
