//go:build !kuberay1.5 && !kuberay1.6

package main

import (
	"context"

	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
)

var rayKinds = []client.Object{&rayv1.RayCluster{}, &rayv1.RayJob{}, &rayv1.RayService{}, &rayv1.RayCronJob{}}

func (r *healthyRay) GetDashboardClient(context.Context, ctrl.Manager) connect { return r.connect }

func reconcilers(ctx context.Context, w *world, clusters ray.RayClusterReconcilerOptions, jobs ray.RayJobReconcilerOptions) (map[string]reconcile.Reconciler, chan string) {
	recorder := events.NewFakeRecorder(mostEvents)
	cluster := ray.NewReconciler(w, clusters)
	job := ray.NewRayJobReconciler(ctx, w, jobs, &healthyRay{})
	service := ray.NewRayServiceReconciler(ctx, w, &healthyRay{})
	cron := ray.NewRayCronJobReconciler(w)
	cluster.Recorder, job.Recorder, service.Recorder, cron.Recorder = recorder, recorder, recorder, recorder
	return map[string]reconcile.Reconciler{"RayCluster": cluster, "RayJob": job, "RayService": service, "RayCronJob": cron}, recorder.Events
}
