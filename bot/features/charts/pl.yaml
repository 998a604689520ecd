"draw a chart": "narysować wykres"
