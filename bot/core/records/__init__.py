"""What Rada keeps for the person as rows in files: collections of records, and their views."""
