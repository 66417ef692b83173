- id: orgbrief-check
  name: orgbrief check
  description: Finds broken links, unreadable headers, secrets and other faults in a handbook.
  entry: orgbrief check
  language: python
  # A deleted page breaks links in pages that did not change, so the whole handbook is checked each time.
  pass_filenames: false
  always_run: true
