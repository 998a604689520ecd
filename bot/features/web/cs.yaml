"fetch from {host}": "stáhnout data z {host}"
"search the web through {host}": "hledat na webu přes {host}"
"Saved as {file}.": "Uloží se jako {file}."
"Up to {size:,} bytes.": "Nejvýše {size:,} B."
