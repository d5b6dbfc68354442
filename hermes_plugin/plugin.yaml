name: evident-evidence
kind: standalone
author: Evident
python_runtime: external
description: >-
  Reads a website as a buyer would and writes one report with highlighted evidence and changes.
  Disclosure: its first use starts a background daemon with a sandboxed Chromium, which exits after
  15 idle minutes. A scan crawls the site anonymously, and loads what its pages take from
  third-party hosts. Everything that costs money, changes a reply or blocks a tool is off by
  default: model reviews, proof of replies, verifiers and the phase gate. README.md says what each
  one sends and stores. The plugin never updates itself.
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - post_tool_call
  - transform_llm_output
  - pre_verify
  - on_session_end
  - post_llm_call
# Written by `python -m evident.daemon.generate_docs` from here on.
version: 0.2.0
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
