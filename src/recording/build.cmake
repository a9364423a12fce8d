core_uses(libzstd)
