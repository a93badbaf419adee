from urllib.parse import urlsplit

from pigjson.relations import outputSchema


@outputSchema("host:chararray")
def Host(url):
    return urlsplit(url).hostname if url else None
