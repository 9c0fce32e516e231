"""What users may say. Each option is one typed field, which gives keyword, flag and help."""
