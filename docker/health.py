"""The containers' health check: the image has no curl. Exits with 1 unless `/health` on this port is ok."""

import sys
from http.client import HTTPConnection  # urllib would follow the container's HTTP_PROXY

connection = HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=5)
try:
    connection.request("GET", "/health")
    status = connection.getresponse().status
except OSError as error:
    sys.exit(f"no answer: {error}")
sys.exit(0 if status == 200 else f"status {status}")
