"""The cap rule and the result of an edit. Pure: values in, a verdict out."""
