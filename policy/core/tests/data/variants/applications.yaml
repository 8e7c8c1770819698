entrypoint-runs-in-submitter:
  caught:
    - job: {spec: {entrypoint: "pip install emoji; python a.py"}}
    - job: {spec: {entrypoint: "python a.py | tee log"}}
    - job: {spec: {entrypoint: "python a.py > log"}}
    - job: {spec: {entrypoint: "cd /app\npython a.py\n"}}
    - job: {spec: {submissionMode: SidecarMode, entrypoint: "cd /app && python a.py"}}
  spared:
    - job: {spec: {submissionMode: HTTPMode, entrypoint: "cd /app && python a.py"}}
    - job: {spec: {entrypoint: "python -c 'import ray; ray.init()'"}}
entrypoint-not-mounted:
  caught:
    - job:
        spec:
          entrypoint: python /code/a.py
          submitterPodTemplate:
            spec:
              restartPolicy: Never
              containers: [{name: s, image: "rayproject/ray:2.56.0", volumeMounts: &mounts [{name: code, mountPath: /code}]}]
              volumes: &volumes [{name: code, configMap: {name: code}}]
    - job:
        spec:
          entrypoint: python /code/a.py
          entrypointNumCpus: 4
          rayClusterSpec: &cluster
            headGroupSpec: {template: {spec: {containers: [{volumeMounts: *mounts}], volumes: *volumes}}}
  spared:
    - job: {spec: {entrypoint: python /code/a.py, entrypointNumCpus: 1, rayClusterSpec: *cluster}}
    - job: {spec: {entrypoint: python /code/a.py}}
unreachable-local-path:
  caught:
    - job: {spec: {runtimeEnvYAML: "pip: /code/requirements.txt", rayClusterSpec: *cluster}}
    - serve: {applications: [{import_path: a.b, runtime_env: {py_modules: [./lib]}}]}
runtime-env-expanded-early:
  caught:
    - job: {spec: {runtimeEnvYAML: "env_vars: {TOKEN: $HF_TOKEN}"}}
    - job: {spec: {runtimeEnvYAML: "env_vars: {QUERY: a `b`}"}}
  spared:
    - job: {spec: {runtimeEnvYAML: "env_vars: {PRICE: 5$}"}}
duplicate-embedded-key:
  caught:
    - job: {spec: {runtimeEnvYAML: "env_vars:\n  A: b\n  A: c\n"}}
    - service: {spec: {serveConfigV2: "applications:\n- import_path: a.b\n  import_path: c.d\n"}}
demand-fits-no-pod:
  caught:
    - job: {spec: {entrypointResources: '{"licence": 1}'}}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, ray_actor_options: {num_gpus: 0.5}}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, ray_actor_options: {memory: 20000000000}}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, ray_actor_options: {accelerator_type: L4}}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, ray_actor_options: {label_selector: {a: b}}}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, placement_group_bundles: [{CPU: 1}, {GPU: 1}]}]}]}
  spared:
    - job: {spec: {entrypointNumGpus: 1, rayClusterSpec: null, clusterSelector: {ray.io/cluster: shared}}}
    - job:
        spec:
          entrypointNumGpus: 1
          rayClusterSpec:
            enableInTreeAutoscaling: true
            workerGroupSpecs:
              - {replicas: 0, minReplicas: 0, template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}}
replicas-exceed-cluster:
  caught:
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, num_replicas: 4, max_replicas_per_node: 1}]}]}
  spared:
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, num_replicas: 3, max_replicas_per_node: 1}]}]}
cluster-without-cpus:
  caught:
    - spec: {headGroupSpec: {resources: {CPU: "0"}}, workerGroupSpecs: null}
    - spec: {headGroupSpec: {rayStartParams: {num-cpus: "0"}}, workerGroupSpecs: [{rayStartParams: {num-cpus: "0"}}]}
unknown-serve-key:
  caught:
    - serve: {applications: [{import_path: a.b, routePrefix: /a}]}
    - serve: {httpOptions: {port: 8000}, applications: [{import_path: a.b}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, num_gpus: 1}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, max_concurrent_queries: 5}]}]}
    - serve: {applications: [{import_path: a.b, deployments: [{name: D, autoscaling_config: {maxReplicas: 5}}]}]}
  spared:
    - serve: {applications: [{import_path: a.b, args: {anyKey: 1}, deployments: [{name: D, user_config: {anyKey: 1}}]}]}
duplicate-serve-application:
  caught:
    - serve: {applications: [{name: a, import_path: a.b}, {name: b, import_path: c.d}]}
    - serve: {applications: [{name: a, import_path: a.b, route_prefix: /a}, {name: a, import_path: c.d}]}
serve-proxy-unreachable:
  caught:
    - serve: {proxy_location: Disabled, applications: [{import_path: a.b}]}
    - serve: {http_options: {host: 127.0.0.1}, applications: [{import_path: a.b}]}
serve-port-mismatch:
  caught:
    - serve: {http_options: {port: 8080}, applications: [{import_path: a.b}]}
    - serve: {grpc_options: {grpc_servicer_functions: [a.b]}, applications: [{import_path: a.b}]}
    - service: {spec: {rayClusterConfig: {workerGroupSpecs: [{template: {spec: {containers: [{ports: [{name: serve, containerPort: 80}]}]}}}]}}}
  spared:
    - service:
        spec:
          serveConfigV2: "grpc_options: {grpc_servicer_functions: [a.b]}\napplications: [{import_path: a.b}]"
          rayClusterConfig:
            headGroupSpec:
              template:
                spec:
                  containers:
                    - ports:
                        - {name: dashboard, containerPort: 8265}
                        - {name: serve, containerPort: 8000}
                        - {name: serve-grpc, containerPort: 9000}
