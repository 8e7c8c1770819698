{{/* Names are fixed: the template and the Provider are cluster-wide, so a cluster has one release. */}}
{{- define "rayward.selector" -}}
app.kubernetes.io/name: rayward-gatekeeper
app.kubernetes.io/component: provider
{{- end }}

{{- define "rayward.labels" -}}
app.kubernetes.io/name: rayward-gatekeeper
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "rayward.settings" -}}
{{- $_ := required "set settings.kuberay to the cluster's KubeRay release" .Values.settings.kuberay -}}
{{- toJson .Values.settings -}}
{{- end }}

{{/* What the provider's Pods and the hook's have in common. */}}
{{- define "rayward.pod" -}}
automountServiceAccountToken: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
priorityClassName: {{ .Values.priorityClassName | quote }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
securityContext:
  runAsNonRoot: true
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{- define "rayward.container" -}}
{{- $repository := required "set image.repository to where you pushed the image" .Values.image.repository -}}
image: {{ printf "%s:%v" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}
