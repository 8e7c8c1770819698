# Groups on the host's network.
head-takes-host-ports:
  caught:
    - spec:
        headGroupSpec: {template: {spec: &host {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}}}
        workerGroupSpecs: [{template: {spec: *host}}]
    - spec:
        headGroupSpec: {template: {spec: &pool {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, nodeSelector: {pool: ray}}}}
        workerGroupSpecs: [{template: {spec: *pool}}]
    - spec:
        headGroupSpec: {template: {spec: *host}}
        workerGroupSpecs:
          - template: {spec: &gpus {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, containers: [{resources: {limits: {nvidia.com/gpu: 8}}}]}}
  spared:
    - pod: *host
    - head: {template: {spec: *host}}
    - spec:
        headGroupSpec: {template: {spec: *gpus}}
        workerGroupSpecs: [{template: {spec: *gpus}}]
    - spec:
        headGroupSpec: {template: {spec: *host}}
        workerGroupSpecs: [{template: {spec: *pool}}]
    - spec:
        headGroupSpec: {template: {spec: *host}}
        workerGroupSpecs: [{suspend: true, template: {spec: *host}}]
host-network-port-clash:
  caught:
    - spec:
        headGroupSpec: {template: {spec: *host}}
        workerGroupSpecs:
          - rayStartParams: {metrics-export-port: "8081"}
            template: &moved {spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, containers: [{ports: [{name: metrics, containerPort: 8081}]}]}}
    - spec:
        headGroupSpec: {rayStartParams: {object-manager-port: "8076"}, template: {spec: *host}}
        workerGroupSpecs:
          - rayStartParams: {metrics-export-port: "8081", dashboard-agent-listen-port: "52366", object-manager-port: "8076"}
            template: *moved
  spared:
    - spec:
        headGroupSpec: {template: {spec: *pool}}
        workerGroupSpecs: [{rayStartParams: {metrics-export-port: "8081"}, template: *moved}]
    - spec:
        headGroupSpec: {template: {spec: *host}}
        workerGroupSpecs:
          - rayStartParams: {metrics-export-port: "8081", dashboard-agent-listen-port: "52366"}
            template: *moved
