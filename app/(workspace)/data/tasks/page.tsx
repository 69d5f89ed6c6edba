export { TasksPage as default } from "@/components/admin/scheduler/tasks/tasks-page";
