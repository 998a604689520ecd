"draw a chart": "nakreslit graf"
