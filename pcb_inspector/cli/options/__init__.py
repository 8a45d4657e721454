"""The commands and their options, a module for each group. None imports anything heavy, so --help is instant."""
