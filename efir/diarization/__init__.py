"""Who spoke when: changes of voice within a chunk, then speakers across a recording."""
