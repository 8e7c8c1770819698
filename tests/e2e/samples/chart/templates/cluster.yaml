{{- define "pod" -}}
spec:
  containers:
    - name: ray
      image: {{ .Values.image }}
      resources:
        limits: {cpu: "2", memory: 8Gi}
{{- end -}}
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: {{ .Release.Name }}
spec:
  headGroupSpec:
    template:
      {{- include "pod" . | nindent 6 }}
  workerGroupSpecs:
    {{- range $name, $pool := .Values.pools }}
    - groupName: {{ $name }}
      replicas: {{ $pool.min }}
      minReplicas: {{ $pool.min }}
      maxReplicas: {{ $pool.max }}
      template:
        {{- include "pod" $ | nindent 8 }}
    {{- end }}
