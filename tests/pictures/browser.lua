-- Opens a page in Chromium, and returns what tour.js saw in it.
local json = require "dkjson"
local shell = require "tests.support.shell"

return function(page)
  local folder = shell.tempdir()
  local tour = shell.read(shell.root .. "/tests/pictures/tour.js")
  local argv = {
    "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-ipc-flooding-protection",
    "--user-data-dir=" .. folder, "--dump-dom",
    "file://" .. shell.write(folder .. "/page.html", ("%s<script>\n%s</script>\n"):format(page, tour)),
  }
  -- Its sandbox does not start for root.
  argv[#argv + 1] = shell.check { "id", "-u" } == "0\n" and "--no-sandbox" or nil
  local digits = assert(shell.check(argv):match "<body>REPORT (%x+)", "the page's script failed")
  return json.decode((digits:gsub("..", function(byte)
    return string.char(tonumber(byte, 16))
  end)))
end
