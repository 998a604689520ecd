default_persona: coach
model:
  api: openai
  base_url: @MODEL@/v1
  name: test-model
telegram:
  api_url: @TELEGRAM@
  owners:
  - 1001
timezone: Europe/Prague
version: 1
