- id: systemd-sandbox-check
  name: systemd-sandbox-check lint
  description: Find sandbox settings that systemd would drop, and units that miss a baseline.
  entry: hook/cli/pre-commit
  language: script
  files: '\.(service|socket)(\.(in|j2|jinja2?|tmpl|tpl|template|erb|epp))?$|(^|[./])(service|socket)\.d/'
  require_serial: true
