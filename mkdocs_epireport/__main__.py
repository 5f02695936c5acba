from mkdocs_epireport.cli import main

main(prog_name="epireport")
