"""What library calls do to shapes and dtypes. Each family is a table of rows and pure rules."""
