"""The kinds of answer, and the pipeline that tries them in order."""
