"""Three-way merges of our tracked files, for Git's merge driver and for `board repair`."""
