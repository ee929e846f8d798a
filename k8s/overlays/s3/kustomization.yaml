apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: weir
resources: [../../base]
images:
  - {name: weir, newName: registry.example.com/weir}
configMapGenerator:
  - name: weir
    behavior: replace
    files: [weir.yaml]
