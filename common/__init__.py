"""What `bot`, `channels`, `workspaces` and `state` all need. It imports none of them."""
