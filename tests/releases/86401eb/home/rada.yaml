default_persona: coach
model:
  api: openai
  base_url: @MODEL@/v1
  name: test-model
telegram:
  api_url: @TELEGRAM@
  channels:
    notes: '@field_notes'
  owners:
  - 1001
timezone: Europe/Prague
version: 1
web:
  listen: 127.0.0.1:0
