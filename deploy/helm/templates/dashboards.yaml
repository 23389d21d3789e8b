{{- if .Values.dashboards.enabled }}
{{- $local := "http://localhost:9748" }}
{{- $ingress := printf "%s://%s" (.Values.ingress.tlsSecret | empty | ternary "http" "https") .Values.ingress.host }}
{{- $agent := .Values.dashboards.agentURL | default (ternary $ingress $local .Values.ingress.enabled) | trimSuffix "/" }}
{{- range $path, $_ := .Files.Glob "files/grafana/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "diag.name" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{ merge (include "diag.labels" (list $ "dashboards") | fromYaml) $.Values.dashboards.labels | toJson }}
  annotations: {{ toJson $.Values.dashboards.annotations }}
data:
  diag-{{ base $path }}: | {{- $.Files.Get $path | replace $local $agent | nindent 4 }}
{{- end }}
{{- end }}
