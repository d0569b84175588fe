title: Credible Sets, Checked
author: The Credible Sets, Checked contributors
copyright: "2027"
exclude_patterns: [.venv, lib, tests, benchmarks, README.md, CHANGELOG.md]

# claimbook.site runs the chapters itself, in parallel and with a cache that knows about lib/,
# and hands Sphinx the executed notebooks.
execute:
  execute_notebooks: "off"

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # The whole list, to leave out sphinx-thebe: it writes a script error into every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx-mathjax-offline
      - claimbook.site
    include_patterns: ["chapters/**"]
    myst_enable_extensions: [dollarmath]
    myst_heading_anchors: 2
    nb_code_prompt_show: show code
    nb_code_prompt_hide: hide code
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_use_ivar: true
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      home_page_in_toc: true
      use_fullscreen_button: false
      search_bar_text: Search, for instance 2.43
