decls:
  # Flagged only for the garbage collector behind reflection. Its output is the same every time.
  encoding/json.Marshal: false
