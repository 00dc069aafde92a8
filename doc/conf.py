project = "hvbench"
extensions = ["myst_parser"]
myst_heading_anchors = 3
html_theme = "furo"
html_title = "hvbench"
html_show_copyright = False
smartquotes = False
