"""What users get: records, result files, pictures and obstacles."""
