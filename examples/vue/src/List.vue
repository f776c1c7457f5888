<script setup lang="ts">
import { computed, ref, watchEffect } from "vue";

const { shop } = defineProps<{ shop: string }>();
const items = ref<{ name: string; isBought: boolean }[]>(JSON.parse(localStorage.getItem(shop) ?? "[]"));
const draft = ref("");
const remaining = computed(() => items.value.filter((item) => !item.isBought).length);

watchEffect(() => localStorage.setItem(shop, JSON.stringify(items.value)));

function add() {
  items.value.push({ name: draft.value, isBought: false });
  draft.value = "";
}
</script>

<template>
  <h1>{{ shop }}</h1>
  <form @submit.prevent="add">
    <label>Item <input v-model.trim="draft" required /></label>
    <button>Add</button>
  </form>
  <label v-for="item in items" :key="item.name"><input v-model="item.isBought" type="checkbox" />{{ item.name }}</label>
  <p role="status">{{ remaining }} to buy</p>
</template>
