std = "lua54"
max_line_length = 100
include_files = { "**/*.lua", "*.rockspec", ".luacheckrc" }
exclude_files = { "build/" }

-- One rule, one line.
for _, folder in ipairs { "rules", "targets", "tests", "examples" } do
  files[folder] = { max_line_length = 140 }
end
files["**/*_spec.lua"] = { std = "+busted" }
