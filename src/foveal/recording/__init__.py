"""The session store, importers and table exports."""
