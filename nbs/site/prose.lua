-- A filter, for Quarto and for quick_pages.lua. It keeps numbers and intervals on one line, marks the verdicts
-- in a table, and writes the page's prose, section by section, to NOTEBOOK.json for the search index.

local stringify = pandoc.utils.stringify
local NOT_PROSE = { hidden = true, ["import-path"] = true, ["used-names"] = true }

local VERDICTS = { ["✓"] = "holds", ["✗"] = "fails", ["±"] = "mixed", ["≈"] = "unclear" }

local function is_figures(text)
  return text:find("%d") and not text:gsub("%f[%a]to%f[%A]", ""):find("%a")
end

local function table_cell(block)
  local text, bold = stringify(block), #block.content == 1 and block.content[1].t == "Strong"
  local verdict = bold and VERDICTS[text:match("^%S+")]
  local figures = is_figures(text) and not text:find("%d%-%d%d%-%d") -- a span of dates may wrap
  local class = verdict and "verdict " .. verdict or figures and "text-nowrap"
  if class then return pandoc.Plain(pandoc.Span(block.content, { class = class })) end
end

local function table_word(word)
  if word.text:find("^%u+%-%u+") then return pandoc.Span(word, { class = "text-nowrap" }) end -- PM-RMSE
end

local function mark_table(element)
  return element:walk({ Plain = table_cell, Str = table_word })
end

-- In a sentence, "0.0091 to 0.0125" is joined by spaces that do not break.
local function join_intervals(words)
  local function is(place, pattern)
    return words[place] and words[place].t == "Str" and words[place].text:find(pattern)
  end
  for at = 3, #words - 2 do
    if is(at, "^to$") and is(at - 2, "%d%.%d+$") and is(at + 2, "^[-+]?%d") then
      words[at - 1], words[at + 1] = pandoc.Str("\u{a0}"), pandoc.Str("\u{a0}")
    end
  end
  return words
end

local function write_prose(page)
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
  local notebook = page.meta.notebook or quarto.doc.input_file
  local file <close> = assert(io.open(notebook .. ".json", "w"))
  file:write(pandoc.json.encode(parts))
end

return { { Table = mark_table, Inlines = join_intervals, Pandoc = write_prose } }
