-- Prints what Neovim shows for the open file, as JSON.

local function wait(what, look)
  local seen
  assert(vim.wait(60000, function()
    seen = look()
    return #seen > 0
  end, 50), "no " .. what)
  return seen
end

local function findings()
  return vim.tbl_map(function(each)
    return { line = each.lnum + 1, code = each.code, message = each.message }
  end, vim.diagnostic.get(0))
end

local function hints()
  return vim.tbl_map(function(each)
    return each.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end

local function hover()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true) or {}
end

local function use()
  local seen = { findings = wait("finding", findings), hints = wait("hint", hints) }
  vim.fn.search("pooled")
  vim.cmd("normal K")
  seen.hover = wait("hover", hover)
  vim.cmd("silent %s/axis=-1/axis=-1, keepdims=True/")
  seen.mended = vim.wait(60000, function()
    return #findings() == 0
  end, 50)
  return seen
end

local worked, seen = pcall(use)
io.stdout:write(vim.json.encode(worked and seen or { error = seen }))
vim.cmd("qall!")
