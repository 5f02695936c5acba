-- An author's session, with Neovim's own commands. What it sees goes to seen.json.
local seen = {}

local function wait_for(condition)
  assert(vim.wait(60000, condition, 10), "nothing came of " .. vim.fn.getline("."))
end

local function findings(buffer)
  return vim.diagnostic.get(buffer)
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern)
end

local function session()
  vim.cmd("edit records/acme/runtime.md")
  local report = vim.api.nvim_get_current_buf()
  vim.fn.append("$", { "", "Größe 日本 😀 RT-CMP-timer and SRC-1 `src/Evict.py:11-12`." })
  wait_for(function() return #findings(report) == 2 end)
  seen.findings = vim.tbl_map(function(found)
    return vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
  end, findings(report))

  vim.ui.select = function(items, _, choose) choose(items[1], 1) end
  go_to("Evict.py")
  vim.lsp.buf.code_action()
  wait_for(function() return #findings(report) == 1 end)
  vim.lsp.buf.code_action()
  wait_for(function() return vim.fn.search("def clear", "n") > 0 end)
  go_to("CMP-timer")
  vim.lsp.buf.code_action()
  wait_for(function() return vim.fn.bufnr("RT-CMP-timer.md") > 0 end)

  go_to("OBJ-entry")
  vim.lsp.buf.hover()
  wait_for(function() return #vim.api.nvim_list_wins() == 2 end)
  local card = vim.api.nvim_list_wins()[2]
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(card), 0, -1, false), "\n")
  vim.api.nvim_win_close(card, true)

  go_to("store.py")
  vim.lsp.buf.definition()
  wait_for(function() return vim.fn.expand("%:t") == "store.py" end)
  seen.definition = { vim.fn.getline("."), vim.bo.readonly }
  vim.api.nvim_set_current_buf(report)

  go_to("RTE-evict")
  vim.lsp.buf.rename("RT-RTE-sweep")
  wait_for(function() return vim.fn.search("Formerly: RT-RTE-evict", "n") > 0 end)
  vim.cmd("silent wall")
end

seen.error = select(2, pcall(session))
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
vim.cmd("qall!")
