"""Works out what an edit would do to an index, and judges that by the cap. It does no input or output."""
