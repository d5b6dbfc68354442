name: evident-evidence
kind: standalone
author: Evident
python_runtime: external
description: >-
  Reads a website as a buyer would and writes one report with highlighted evidence and changes.
  Disclosure: its first use starts a background daemon with a sandboxed Chromium, which exits after
  15 idle minutes. A scan reads the site anonymously, reads the source of up to 40 more of its
  pages, and loads the styles, scripts, fonts and images that they take from third-party hosts.
  With allow_model_interpretation on, page text is sent to your model in extra calls, which may
  cost money. With proof_mode on (it is off by default), every tool call and each reply's claims
  are kept, redacted, in a local ledger; in enforce mode a reply may be annotated or withheld, and
  saved tests are run after edits. With review_turns on, the request, tool calls, results and reply
  of each turn that used Evident go to your model too, with secrets redacted, and a verifier's
  blocker can keep a turn going or start one. Nothing else is uploaded, and the plugin never updates
  itself.
provides_hooks:
  - pre_llm_call
  - post_tool_call
  - transform_llm_output
  - pre_verify
  - on_session_end
  - post_llm_call
# Written by `python -m evident.daemon.generate_docs` from here on.
version: 0.1.0
provides_tools:
  - evident_scan
  - evident_ask
  - evident_finish
  - evident_inspect
  - evident_screenshot
  - evident_browse
  - evident_observe
  - evident_report
  - evident_explain
  - evident_memory
  - evident_save_test
  - evident_verify
  - evident_check
  - evident_gate
  - evident_baselines
  - evident_proof
  - evident_demo
  - evident_delete
  - evident_status
