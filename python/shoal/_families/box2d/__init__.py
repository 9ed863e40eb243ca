from shoal._families import Family
FAMILY = Family()
