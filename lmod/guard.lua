-- Written by jaxmod. While a stack is loaded, its modulefile has Lmod read this file on each command.
--
-- Lmod runs none of a loaded module's code when another module is loaded, so a modulefile alone cannot keep out a
-- conflicting module, or stay in front of a Python module that is loaded again.

local function is_among(names, module)
  for name in names do
    if module == name or module:sub(1, #name + 1) == name .. "/" then return true end
  end
end

local function put_first(directory)
  remove_path("PATH", directory)
  prepend_path("PATH", directory)
end

local function after_loading(module)
  local stack, record = os.getenv("JAXMOD_MODULE"), os.getenv("JAXMOD_UNDO_JAX") or ""
  if not stack or module == stack then return end
  if is_among((os.getenv("JAXMOD_CONFLICTS") or ""):gmatch("[^:]+"), module) then
    LmodError(module .. " cannot be loaded together with " .. stack .. ". First run: module unload " .. stack)
  end
  if is_among(record:gmatch("load:([^: ]+):"), module) then
    put_first(record:match("prepend:PATH:(%S+/bin)"))
    local venv = os.getenv("JAXMOD_VENV_SET_VIRTUAL_ENV")
    if venv then put_first(venv .. "/bin") end
  end
end

-- Registering a hook would replace the site's own in Lmod 8.6.
local hook = require("Hook")
if not rawget(hook, "jaxmod_guard") then
  local apply = hook.apply
  hook.jaxmod_guard = true
  function hook.apply(name, ...)
    if name == "load" then after_loading((...).modFullName) end
    return apply(name, ...)
  end
end

-- An Lmod with no LMOD_SITEPACKAGE_PREPEND finds this file through LMOD_PACKAGE_PATH, in the place of the site's own.
if ... == "SitePackage" then
  package.path = package.path:gsub("[^;]*/%.jaxmod%-notices/[^;]*;", "")
  package.loaded.SitePackage = nil
  require("SitePackage")
end
