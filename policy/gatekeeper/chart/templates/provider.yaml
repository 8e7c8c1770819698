{{- /* The Secret is made in this file, since the Provider needs the same random authority. */ -}}
{{- $host := .Values.provider.host | default (printf "rayward-gatekeeper.%s.svc" .Release.Namespace) }}
{{- $authority := "" }}
{{- if .Values.tls.secretName }}
{{- $authority = required "tls.secretName needs tls.caBundle" .Values.tls.caBundle | b64enc }}
{{- else }}
{{- $stored := lookup "v1" "Secret" .Release.Namespace "rayward-gatekeeper-tls" }}
{{- $files := $stored.data }}
{{- if ne $host (dig "metadata" "annotations" "rayward.io/host" "" $stored) }}
{{- $ca := genCA "rayward-gatekeeper" 3650 }}
{{- $isAddress := regexMatch "^[0-9.]+$" $host }}
{{- $pair := genSignedCert "rayward-gatekeeper" (ternary (list $host) list $isAddress) (ternary list (list $host) $isAddress) 3650 $ca }}
{{- $files = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $authority = get $files "ca.crt" }}
apiVersion: v1
kind: Secret
metadata:
  name: rayward-gatekeeper-tls
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rayward.labels" . | nindent 4 }}
  annotations:
    rayward.io/host: {{ quote $host }}
type: kubernetes.io/tls
data: {{- toYaml $files | nindent 2 }}
{{- end }}
---
apiVersion: externaldata.gatekeeper.sh/v1beta1
kind: Provider
metadata:
  name: rayward
  labels: {{- include "rayward.labels" . | nindent 4 }}
spec:
  url: https://{{ $host }}:{{ .Values.provider.port }}/
  timeout: {{ .Values.provider.timeoutSeconds }}
  caBundle: {{ $authority }}
