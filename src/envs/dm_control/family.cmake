shoal_family()
