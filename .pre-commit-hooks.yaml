- id: exactprob-check
  name: exactprob check
  description: Checks the probability calculations in lecture notes, and fails if a step is wrong.
  entry: exactprob check
  language: python
  files: '(?i)\.(tex|md|qmd|rmd|rnw|ipynb|docx)$'
