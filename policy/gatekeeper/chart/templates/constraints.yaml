{{- if .Values.constraints.enabled }}
{{- range $severity, $action := dict "error" "deny" "warning" "warn" }}
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Rayward
metadata:
  name: rayward-{{ $severity }}s
  labels: {{- include "rayward.labels" $ | nindent 4 }}
spec:
  enforcementAction: {{ $action }}
  match:
    kinds:
      - apiGroups: [ray.io]
        kinds: [RayCluster, RayJob, RayService, RayCronJob]
    {{- with $.Values.constraints.match }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  parameters:
    severity: {{ $severity }}
    settings: {{ include "rayward.settings" $ }}
{{- end }}
{{- end }}
