gang-voided:
  caught:
    - job:
        metadata: &gang {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}}
        spec: {rayClusterSpec: {workerGroupSpecs: [{minReplicas: null}]}}
  spared:
    - settings: {scheduler: volcano}
      worker: {minReplicas: 0}
gang-label-false:
  caught:
    - settings: {scheduler: yunikorn}
      job: {metadata: {labels: {ray.io/gang-scheduling-enabled: "False", yunikorn.apache.org/app-id: demo}}}
gang-undersized:
  caught:
    - cluster:
        metadata: *gang
        spec:
          workerGroupSpecs:
            - template:
                spec: {initContainers: [{name: logs, image: busybox, restartPolicy: Always, resources: {limits: {cpu: 1}}}]}
    - job: {metadata: *gang, spec: {rayClusterSpec: {enableInTreeAutoscaling: true}}}
  spared:
    - cluster:
        metadata: *gang
        spec: {workerGroupSpecs: [{template: {spec: {containers: [{}, {name: logs, image: busybox, resources: {limits: {cpu: 1}}}]}}}]}
invalid-placeholder-name:
  caught:
    - job: {metadata: *gang, spec: {rayClusterSpec: {workerGroupSpecs: [{groupName: GPU}]}}}
  spared:
    - worker: {groupName: GPU}
misplaced-metadata-key:
  caught:
    - cluster: {metadata: {annotations: {ray.io/gang-scheduling-enabled: "true"}}}
    - job: {metadata: {annotations: {kueue.x-k8s.io/queue-name: research}}}
    - {settings: {scheduler: volcano}, cluster: {metadata: {annotations: {volcano.sh/queue-name: research}}}}
    - {settings: {scheduler: kai-scheduler}, service: {metadata: {annotations: {kai.scheduler/queue: research}}}}
    - cluster: {metadata: {labels: {ray.io/overwrite-container-cmd: "true"}}}
pod-metadata-on-resource:
  caught:
    - job: {metadata: {labels: {sidecar.istio.io/inject: "false"}}}
    - service: {metadata: {annotations: {prometheus.io/scrape: "true"}}}
    - cluster: {metadata: {annotations: {yunikorn.apache.org/schedulingPolicyParameters: gangSchedulingStyle=Hard}}}
  spared:
    - cluster: {metadata: {annotations: {argocd.argoproj.io/sync-wave: "1"}}}
kai-without-queue:
  caught:
    - {settings: {scheduler: kai-scheduler}, job: {spec: {submissionMode: HTTPMode}}}
  spared:
    - settings: {scheduler: kai-scheduler}
      spec:
        headGroupSpec: {template: &queued {metadata: {labels: {kai.scheduler/queue: research}}}}
        workerGroupSpecs: [{template: *queued}]
      alone: true
refused-by-kueue:
  caught:
    - cluster: {metadata: &kueue {labels: {kueue.x-k8s.io/queue-name: research}}, spec: {enableInTreeAutoscaling: true, suspend: true}}
    - job:
        metadata: *kueue
        spec:
          shutdownAfterJobFinishes: null
          rayClusterSpec: {headGroupSpec: {rayStartParams: {}}, workerGroupSpecs: [{rayStartParams: {}}]}
    - cluster: {metadata: *kueue, spec: {suspend: true, workerGroupSpecs: [{groupName: head}]}}
    - job: {metadata: {labels: {kueue.x-k8s.io/max-exec-time-seconds: 1h}}}
    - cluster:
        spec:
          headGroupSpec:
            template:
              metadata:
                annotations:
                  kueue.x-k8s.io/podset-required-topology: rack
                  kueue.x-k8s.io/podset-preferred-topology: zone
  spared:
    - cluster:
        metadata: {labels: {kueue.x-k8s.io/queue-name: research}, annotations: {kueue.x-k8s.io/elastic-job: "true"}}
        spec: {enableInTreeAutoscaling: true, suspend: true}
selector-misses-pods:
  caught:
    - pod: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]}
    - pod:
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: ray}}}
    - pod:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: rack, labelSelector: {matchLabels: {ray.io/node-type: workers}}}
    - pod:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: rack, labelSelector: {matchLabels: {ray.io/group: head}}}
  spared:
    - worker:
        labels: {app: ray}
        template:
          spec:
            topologySpreadConstraints:
              - {maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: ray}}}
    - pod:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: rack, labelSelector: {matchLabels: {ray.io/cluster: other, ray.io/group: cache}}}
