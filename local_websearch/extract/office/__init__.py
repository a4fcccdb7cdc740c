"""Word, PowerPoint, Excel, OpenDocument and EPUB files. Only `reader` runs in the calling process."""
