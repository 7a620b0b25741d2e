title: Fairness in Language Models
author: The fairlm contributors
copyright: "2026"
only_build_toc_files: true
# only_build_toc_files does not look inside hidden folders.
exclude_patterns: [_build, ".*", "**.ipynb_checkpoints", book/live]

execute:
  execute_notebooks: "off"
  stderr_output: error

parse:
  myst_enable_extensions: [deflist, dollarmath]

# The repository and its buttons come from FAIRLM_REPOSITORY, through book/_ext/repository.py.
repository:
  url: ""
launch_buttons:
  binderhub_url: ""

sphinx:
  extra_extensions: [sphinx-mathjax-offline, sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx.ext.viewcode]
  local_extensions:
    tools.references: .
    offline: book/_ext
    from_code: book/_ext
    live: book/_ext
    quiz_pages: book/_ext
    repository: book/_ext
    search_names: book/_ext
  config:
    html_static_path: [book/_static]
    html_css_files: [book.css, printing.css]
    html_js_files: [keyboard.js, figures.js, scrolling.js, printing.js]
    # scrolling.js makes a tab stop of a formula that has to scroll.
    mathjax3_config: {options: {menuOptions: {settings: {inTabOrder: false}}}}
    myst_heading_anchors: 3
    default_role: literal  # what `backticks` mean in a docstring
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    add_module_names: false
    toc_object_entries: false  # each name has its own heading
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
    nitpick_ignore_regex: [["py:.*", ".*"]]  # NumPy's types, whose pages are not part of the book
    # Widgets need a kernel and scripts from a CDN, so the book shows their HTML twins.
    nb_ipywidgets_js: {}
    nb_mime_priority_overrides:
      - [html, application/vnd.jupyter.widget-view+json, null]
    nb_render_markdown_format: myst  # computed sentences may hold tables and maths
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
