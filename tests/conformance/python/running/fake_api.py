"""As much of the Kubernetes API as Ray's autoscaler uses: one RayCluster, and its Pods."""

import copy
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pods import API_SERVER, WORK, Json, Pod


def pod_object(pod: Pod) -> Json:
    return {
        "metadata": {"name": pod.name, "labels": pod.spec["labels"], "resourceVersion": "1"},
        "status": {"podIP": pod.address, "containerStatuses": [{"state": {"running": {}}}]},
    }


class FakeApi:
    def __init__(self) -> None:
        self.cluster: Json = {}
        self.pods: list[Pod] = []
        # The autoscaler lists the Pods once in each round.
        self.rounds = 0
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.answer(api.get(self.path))

            def do_PATCH(self) -> None:
                api.patch(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.answer(api.cluster)

            def answer(self, body: Json) -> None:
                text = json.dumps(body).encode()
                self.send_response(200)
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text)

            def log_message(self, format: str, *args: object) -> None:
                pass

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(WORK / "account/ca.crt", WORK / "api.key")
        server = ThreadingHTTPServer((API_SERVER, 6443), Handler)
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def serve(self, cluster: Json | None, pods: list[Pod]) -> None:
        self.cluster = copy.deepcopy(cluster or {})
        self.pods = pods
        self.rounds = 0

    def get(self, path: str) -> Json:
        if "/rayclusters/" in path:
            return self.cluster
        if "/pods/" in path:
            return pod_object(self.pods[0])
        self.rounds += 1
        return {"metadata": {"resourceVersion": "1"}, "items": [pod_object(pod) for pod in self.pods if pod.started]}

    def patch(self, changes: list[Json]) -> None:
        """Applies the changes to worker groups. No Pod follows from them."""
        for change in changes:
            match change["path"].split("/"):
                case ["", "spec", "workerGroupSpecs", index, key]:
                    self.cluster["spec"]["workerGroupSpecs"][int(index)][key] = change["value"]
