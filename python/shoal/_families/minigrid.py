from shoal._families.traits import Family

FAMILY = Family()
