"fetch from {host}": "pobrać dane z {host}"
"search the web through {host}": "szukać w sieci przez {host}"
"Saved as {file}.": "Zostanie zapisane jako {file}."
"Up to {size:,} bytes.": "Najwyżej {size:,} B."
